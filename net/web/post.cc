#include "net/web/post.h"

#include <memory>

#include <curl/curl.h>

#include "core/base/text.h"
#include "core/os/files.h"

namespace rollcall {
namespace {

struct Transfer {
  const WebPost& post;
  WebReply reply;
};

size_t take_header(char* line, size_t, size_t size, void* state) {
  Transfer& transfer = *static_cast<Transfer*>(state);
  const std::vector<std::string> words = split({line, size}, ' ');
  if (words.size() > 1 && words[0].starts_with("HTTP/"))
    transfer.reply.status = static_cast<long>(parse_count(words[1]).value_or(0));
  return transfer.post.most_reply_bytes == 0 ? 0 : size;
}

size_t take_body(char* bytes, size_t, size_t size, void* state) {
  Transfer& transfer = *static_cast<Transfer*>(state);
  transfer.reply.body.append(bytes, size);
  return transfer.reply.body.size() > transfer.post.most_reply_bytes ? 0 : size;
}

int stop_if_abandoned(void* state, curl_off_t, curl_off_t, curl_off_t, curl_off_t) {
  const WebPost& post = static_cast<Transfer*>(state)->post;
  return post.is_abandoned && post.is_abandoned() ? 1 : 0;
}

const char* name_of_failure(CURLcode failure) {
  switch (failure) {
    case CURLE_OPERATION_TIMEDOUT:
      return "timeout";
    case CURLE_SSL_CONNECT_ERROR:
    case CURLE_SSL_CACERT_BADFILE:
    case CURLE_PEER_FAILED_VERIFICATION:
      return "tls_failed";
    case CURLE_SEND_ERROR:
    case CURLE_RECV_ERROR:
    case CURLE_GOT_NOTHING:
      return "connection_lost";
    case CURLE_UNSUPPORTED_PROTOCOL:
    case CURLE_WEIRD_SERVER_REPLY:
    case CURLE_WRITE_ERROR:
      return "http_error";
    default:
      return "unreachable";
  }
}

void choose_authorities(CURL* call, const std::string& ca_file) {
  if (!ca_file.empty()) {
    curl_easy_setopt(call, CURLOPT_CAINFO, ca_file.c_str());
    curl_easy_setopt(call, CURLOPT_CAPATH, nullptr);
    return;
  }
  // OpenSSL's own variables, which libcurl passes over.
  const std::string file = variable("SSL_CERT_FILE");
  const std::string folders = variable("SSL_CERT_DIR");
  if (is_present(file)) curl_easy_setopt(call, CURLOPT_CAINFO, file.c_str());
  if (!folders.empty()) curl_easy_setopt(call, CURLOPT_CAPATH, folders.c_str());
}

}  // namespace

Result<WebReply> post_to_web(const WebPost& post) {
  static const bool usable = curl_global_init(CURL_GLOBAL_DEFAULT) == CURLE_OK;
  const std::unique_ptr<CURL, decltype(&curl_easy_cleanup)> call(
      usable ? curl_easy_init() : nullptr, &curl_easy_cleanup);
  if (!call) return fail(Code::kUnavailable, "unreachable");
  const auto set = [&](CURLoption option, auto value) {
    curl_easy_setopt(call.get(), option, value);
  };
  set(CURLOPT_URL, post.url.c_str());
  set(CURLOPT_PATH_AS_IS, 1L);
  set(CURLOPT_PROXY, "");  // Whatever the environment says.
  set(CURLOPT_NOSIGNAL, 1L);
  set(CURLOPT_TIMEOUT_MS, std::max<long>(post.timeout.count(), 1));
  set(CURLOPT_HTTP_VERSION, long{CURL_HTTP_VERSION_1_1});
  set(CURLOPT_SSLVERSION, long{CURL_SSLVERSION_TLSv1_2});
  set(CURLOPT_SSL_OPTIONS, long{CURLSSLOPT_NO_PARTIALCHAIN});
  choose_authorities(call.get(), post.ca_file);
  curl_slist* headers = curl_slist_append(nullptr, "User-Agent: rollcall");
  headers = curl_slist_append(headers, ("Content-Type: " + post.content_type).c_str());
  // One with no value takes libcurl's own away.
  for (const char* header : {"Connection: close", "Accept:", "Expect:"})
    headers = curl_slist_append(headers, header);
  set(CURLOPT_HTTPHEADER, headers);
  set(CURLOPT_POSTFIELDSIZE, long{std::ssize(post.body)});
  set(CURLOPT_POSTFIELDS, post.body.data());
  Transfer transfer{post};
  set(CURLOPT_HEADERFUNCTION, &take_header);
  set(CURLOPT_WRITEFUNCTION, &take_body);
  set(CURLOPT_XFERINFOFUNCTION, &stop_if_abandoned);
  set(CURLOPT_NOPROGRESS, 0L);
  for (const CURLoption state : {CURLOPT_HEADERDATA, CURLOPT_WRITEDATA, CURLOPT_XFERINFODATA})
    set(state, &transfer);
  const CURLcode outcome = curl_easy_perform(call.get());
  curl_slist_free_all(headers);
  const bool has_enough =
      post.most_reply_bytes == 0 ? transfer.reply.status != 0 : outcome == CURLE_OK;
  if (!has_enough) return fail(Code::kUnavailable, "{}", name_of_failure(outcome));
  return std::move(transfer.reply);
}

}  // namespace rollcall
