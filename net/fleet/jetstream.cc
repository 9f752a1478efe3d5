#include "net/fleet/jetstream.h"

#include "core/base/text.h"

#ifdef ROLLCALL_HAS_NATS

#include <boost/url/pct_string_view.hpp>
#include <nats/nats.h>

namespace rollcall {
namespace {

constexpr int64_t kTimeoutMs = 2000;
constexpr const char* kBeaconSubject = "rollcall.beacons";

template <class T, void (*Destroy)(T*)>
struct Destroyer {
  void operator()(T* object) const { Destroy(object); }
};
template <class T, void (*Destroy)(T*)>
using NatsOwned = std::unique_ptr<T, Destroyer<T, Destroy>>;
using Options = NatsOwned<natsOptions, natsOptions_Destroy>;
using NatsMessage = NatsOwned<natsMsg, natsMsg_Destroy>;

std::string_view advice_on(natsStatus status, jsErrCode code) {
  switch (code) {
    case JSStreamReplicasNotSupportedErr:
    case JSClusterNoPeersErr:
      return ". Check that as many servers are running as fleet.replicas asks for";
    case JSAccountResourcesExceededErr:
    case JSInsufficientResourcesErr:
    case JSStorageResourcesExceededErr:
      return ". Give JetStream more room";
    case JSStreamMaxBytesRequiredErr:
      return ". This account has max_bytes_required, but a full stream would stop the log's copy. "
             "Turn that off for the account, and limit it with max_file instead";
    case JSNotEnabledErr:
    case JSNotEnabledForAccountErr:
      return ". Turn JetStream on for this server and account";
    default:
      break;
  }
  if (status == NATS_NO_RESPONDERS) return ". JetStream is off, or is choosing a leader";
  if (status == NATS_CONNECTION_AUTH_FAILED) return ". Check fleet.credentials_file";
  if (status == NATS_SSL_ERROR)
    return ". Check fleet.ca_file, and the name in the server's certificate";
  return "";
}

Status to_status(natsStatus status, std::string_view action, jsErrCode code = {}) {
  if (status == NATS_OK) return ok();
  return fail(Code::kUnavailable, "NATS cannot {}: {}{}{}", action, natsStatus_GetText(status),
              code == 0 ? "" : fmt::format(" (JetStream error {})", static_cast<int>(code)),
              advice_on(status, code));
}

std::string subject_of(const std::string& stream) { return "rollcall.log." + stream; }
std::string text_of(const NatsMessage& message) {
  return {natsMsg_GetData(message.get()),
          static_cast<size_t>(natsMsg_GetDataLength(message.get()))};
}
StreamState state_in(const jsStreamInfo& info) {
  return {info.Config->Name, info.Created, info.State.FirstSeq, info.State.LastSeq};
}

// The library takes a URL's user and password as they stand, so escapes in them are undone here.
// They are then for all the servers.
Status take_escaped_credentials(std::string& url, natsOptions* options) {
  const size_t start = url.find("://") == std::string::npos ? 0 : url.find("://") + 3;
  const size_t end = url.rfind('@');
  if (end == std::string::npos || url.find('%') > end) return ok();
  const std::string given = url.substr(start, end - start);
  if (!boost::urls::make_pct_string_view(given)) return ok();
  const auto plain = [](const std::string& text) {
    return boost::urls::pct_string_view(text).decode();
  };
  url.erase(start, end + 1 - start);
  const size_t colon = given.find(':');
  return to_status(colon == std::string::npos
                       ? natsOptions_SetToken(options, plain(given).c_str())
                       : natsOptions_SetUserInfo(options, plain(given.substr(0, colon)).c_str(),
                                                 plain(given.substr(colon + 1)).c_str()),
                   "use those credentials");
}

Result<Options> options_from(const FleetConfig& config) {
  natsOptions* made = nullptr;
  TRY(to_status(natsOptions_Create(&made), "start"));
  Options options(made);
  std::vector<std::string> urls = split(config.urls, ',');
  std::vector<const char*> servers;
  bool secure = !config.ca_file.empty() || !config.cert_file.empty();
  for (std::string& url : urls) {
    const size_t scheme = url.find("://");
    if (scheme != std::string::npos && !url.starts_with("nats://") && !url.starts_with("tls://")) {
      return invalid("'nats' must be nats:// or tls:// URLs, separated by commas");
    }
    secure = secure || url.starts_with("tls://");
    TRY(take_escaped_credentials(url, made));
    servers.push_back(url.c_str());
  }
  TRY(to_status(natsOptions_SetServers(made, servers.data(), static_cast<int>(servers.size())),
                "use those servers"));
  natsOptions_SetName(made, "rollcalld");
  natsOptions_SetTimeout(made, kTimeoutMs);
  natsOptions_SetMaxReconnect(made, -1);
  natsOptions_SetReconnectWait(made, 250);
  natsOptions_SetPingInterval(made, 5000);
  natsOptions_SetSendAsap(made, true);
  natsOptions_SetFailRequestsOnDisconnect(made, true);
  // The library's own handler prints addresses.
  natsOptions_SetErrorHandler(
      made, [](natsConnection*, natsSubscription*, natsStatus, void*) {}, nullptr);
  if (secure) TRY(to_status(natsOptions_SetSecure(made, true), "use TLS"));
  if (secure && config.ca_file.empty())
    natsOptions_LoadCATrustedCertificates(made, "/etc/ssl/certs/ca-certificates.crt");
  if (!config.ca_file.empty())
    TRY(to_status(natsOptions_LoadCATrustedCertificates(made, config.ca_file.c_str()),
                  "read fleet.ca_file"));
  if (config.cert_file.empty() != config.key_file.empty())
    return invalid("Give both 'fleet.cert_file' and 'fleet.key_file', or neither");
  if (!config.cert_file.empty()) {
    TRY(to_status(
        natsOptions_LoadCertificatesChain(made, config.cert_file.c_str(), config.key_file.c_str()),
        "read fleet.cert_file and fleet.key_file"));
  }
  if (!config.credentials_file.empty()) {
    if (!is_present(config.credentials_file))
      return invalid("'fleet.credentials_file' does not exist");
    TRY(to_status(
        natsOptions_SetUserCredentialsFromFiles(made, config.credentials_file.c_str(), nullptr),
        "read fleet.credentials_file"));
  }
  return options;
}

class Connection : public JetStream {
 public:
  Status open(const FleetConfig& config) {
    replicas_ = config.replicas;
    natsConnection* connection = nullptr;
    TRY(to_status(natsConnection_Connect(&connection, TRY(options_from(config)).get()), "connect"));
    connection_.reset(connection);
    jsOptions options;
    jsOptions_Init(&options);
    options.Wait = kTimeoutMs;
    jsCtx* context = nullptr;
    TRY(to_status(natsConnection_JetStream(&context, connection, &options), "use JetStream"));
    context_.reset(context);
    return ok();
  }

  bool is_connected() const override {
    return natsConnection_Status(connection_.get()) == NATS_CONN_STATUS_CONNECTED;
  }
  size_t max_message_bytes() const override {
    return static_cast<size_t>(natsConnection_GetMaxPayload(connection_.get()));
  }

  Result<StreamState> own_stream(const std::string& name) override {
    Result<StreamState> existing = state_of(name);
    if (existing || existing.error().code != Code::kNotFound) return existing;
    const std::string subject = subject_of(name);
    const char* subjects = subject.c_str();
    jsStreamConfig config;
    jsStreamConfig_Init(&config);
    config.Name = name.c_str();
    config.Subjects = &subjects;
    config.SubjectsLen = 1;
    config.Replicas = replicas_;
    config.DenyDelete = config.DenyPurge = true;
    jsErrCode code{};
    const natsStatus status = js_AddStream(nullptr, context_.get(), &config, nullptr, &code);
    TRY(to_status(status, "create the stream", code));
    return state_of(name);
  }

  Result<StreamState> state_of(const std::string& stream) override {
    jsStreamInfo* info = nullptr;
    jsErrCode code{};
    const natsStatus status =
        js_GetStreamInfo(&info, context_.get(), stream.c_str(), nullptr, &code);
    const NatsOwned<jsStreamInfo, jsStreamInfo_Destroy> owner(info);
    if (status == NATS_NOT_FOUND) return fail(Code::kNotFound, "NATS has no such stream");
    TRY(to_status(status, "describe a stream", code));
    return state_in(*info);
  }

  Status remove(const std::string& stream) override {
    jsErrCode code{};
    const natsStatus status = js_DeleteStream(context_.get(), stream.c_str(), nullptr, &code);
    return status == NATS_NOT_FOUND ? ok() : to_status(status, "delete a stream", code);
  }

  Result<std::vector<StreamState>> streams(std::string_view prefix) override {
    jsStreamInfoList* list = nullptr;
    jsErrCode code{};
    const natsStatus status = js_Streams(&list, context_.get(), nullptr, &code);
    const NatsOwned<jsStreamInfoList, jsStreamInfoList_Destroy> owner(list);
    std::vector<StreamState> states;
    if (status == NATS_NOT_FOUND) return states;
    TRY(to_status(status, "list the streams", code));
    for (const jsStreamInfo* info : std::span(list->List, static_cast<size_t>(list->Count))) {
      if (std::string_view(info->Config->Name).starts_with(prefix))
        states.push_back(state_in(*info));
    }
    return states;
  }

  Result<std::optional<std::string>> message(const std::string& stream,
                                             uint64_t position) override {
    natsMsg* found = nullptr;
    jsErrCode code{};
    const natsStatus status =
        js_GetMsg(&found, context_.get(), stream.c_str(), position, nullptr, &code);
    const NatsMessage owner(found);
    if (code == JSNoMessageFoundErr) return std::optional<std::string>();
    TRY(to_status(status, "read a batch", code));
    return std::optional(text_of(owner));
  }

  Result<uint64_t> append(const std::string& stream, std::string_view message,
                          uint64_t after) override {
    jsPubOptions options;
    jsPubOptions_Init(&options);
    options.ExpectStream = stream.c_str();
    options.ExpectLastSeq = after;
    options.ExpectNoMessage = after == 0;  // Expecting position 0 would check nothing.
    jsPubAck* ack = nullptr;
    jsErrCode code{};
    const natsStatus status =
        js_Publish(&ack, context_.get(), subject_of(stream).c_str(), message.data(),
                   static_cast<int>(message.size()), &options, &code);
    const NatsOwned<jsPubAck, jsPubAck_Destroy> owner(ack);
    TRY(to_status(status, "store a batch", code));
    return ack->Sequence;
  }

  void send_beacon(std::string_view text) override {
    // One that waited out an outage in the reconnect buffer would say nothing true.
    if (is_connected())
      natsConnection_Publish(connection_.get(), kBeaconSubject, text.data(),
                             static_cast<int>(text.size()));
  }

  std::optional<std::string> next_beacon(Duration patience) override {
    if (natsSubscription* made = nullptr;
        !beacons_ &&
        natsConnection_SubscribeSync(&made, connection_.get(), kBeaconSubject) == NATS_OK) {
      beacons_.reset(made);
    }
    natsMsg* found = nullptr;
    if (natsSubscription_NextMsg(&found, beacons_.get(), patience.count()) != NATS_OK)
      return std::nullopt;
    return text_of(NatsMessage(found));
  }

 private:
  int64_t replicas_ = 1;
  NatsOwned<natsConnection, natsConnection_Destroy> connection_;
  NatsOwned<jsCtx, jsCtx_Destroy> context_;
  NatsOwned<natsSubscription, natsSubscription_Destroy> beacons_;
};

}  // namespace

Status JetStream::check(const FleetConfig& config) {
  TRY(options_from(config));
  return ok();
}

Result<std::unique_ptr<JetStream>> JetStream::connect(const FleetConfig& config) {
  auto connection = std::make_unique<Connection>();
  TRY(connection->open(config));
  return std::unique_ptr<JetStream>(std::move(connection));
}

}  // namespace rollcall

#else

namespace rollcall {

Status JetStream::check(const FleetConfig&) {
  return invalid("This rollcalld was built without NATS; install libnats-dev and build it again");
}
Result<std::unique_ptr<JetStream>> JetStream::connect(const FleetConfig& config) {
  return check(config).error();
}

}  // namespace rollcall

#endif
