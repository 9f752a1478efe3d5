#include <curl/curl.h>

#include "core/os/files.h"
#include "net/wake/delivery.h"

namespace rollcall {
namespace {

// Only the status counts, so the transfer is given up at the reply's first line.
size_t keep_status_line(char* line, size_t, size_t size, void* kept) {
  static_cast<std::string*>(kept)->assign(line, size);
  return 0;
}

const char* reason_for(CURLcode failure) {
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
      return "http_error";
    default:
      return "unreachable";
  }
}

}  // namespace

Status post_webhook(const std::string& address, const WebhookNotice& body,
                    const WakeConfig& config) {
  static const bool usable = curl_global_init(CURL_GLOBAL_DEFAULT) == CURLE_OK;
  const std::unique_ptr<CURL, decltype(&curl_easy_cleanup)> call(
      usable ? curl_easy_init() : nullptr, &curl_easy_cleanup);
  if (!call) return undelivered("unreachable");
  const auto set = [&](CURLoption option, auto value) {
    curl_easy_setopt(call.get(), option, value);
  };

  // From its parts, so that libcurl cannot find another host in it than the one that was allowed.
  const WebhookUrl url = *WebhookUrl::parse(address);
  set(CURLOPT_URL, ((url.secure ? "https://" : "http://") + url.authority + url.target).c_str());
  set(CURLOPT_PATH_AS_IS, 1L);
  set(CURLOPT_PROXY, "");  // Whatever the environment says.
  set(CURLOPT_NOSIGNAL, 1L);
  set(CURLOPT_TIMEOUT_MS, long{config.timeout.count()});
  set(CURLOPT_HTTP_VERSION, long{CURL_HTTP_VERSION_1_1});
  set(CURLOPT_SSLVERSION, long{CURL_SSLVERSION_TLSv1_2});
  set(CURLOPT_SSL_OPTIONS, long{CURLSSLOPT_NO_PARTIALCHAIN});
  if (config.ca_file.empty()) {  // OpenSSL's own variables, which libcurl passes over.
    const std::string file = variable("SSL_CERT_FILE");
    const std::string folders = variable("SSL_CERT_DIR");
    if (is_present(file)) set(CURLOPT_CAINFO, file.c_str());
    if (!folders.empty()) set(CURLOPT_CAPATH, folders.c_str());
  } else {
    set(CURLOPT_CAINFO, config.ca_file.c_str());
    set(CURLOPT_CAPATH, nullptr);
  }

  curl_slist* headers = nullptr;
  // One with no value takes libcurl's own away.
  for (const char* header : {"User-Agent: rollcall", "Content-Type: application/json",
                             "Connection: close", "Accept:", "Expect:"})
    headers = curl_slist_append(headers, header);
  set(CURLOPT_HTTPHEADER, headers);
  set(CURLOPT_COPYPOSTFIELDS, encode(body).c_str());
  std::string status_line;
  set(CURLOPT_HEADERFUNCTION, &keep_status_line);
  set(CURLOPT_HEADERDATA, &status_line);
  const CURLcode outcome = curl_easy_perform(call.get());
  curl_slist_free_all(headers);

  if (status_line.empty()) return undelivered(reason_for(outcome));
  const std::string status = status_line.substr(status_line.find(' ') + 1);
  if (status.starts_with('2')) return ok();
  return undelivered(status.starts_with('3') ? "redirected" : "http_error");
}

}  // namespace rollcall
