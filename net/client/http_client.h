// A blocking HTTP/1.1 client for a Unix socket, in which no step can outlast its deadline.
#pragma once

#include <chrono>
#include <functional>
#include <string>
#include <string_view>

#include "core/base/deadline.h"
#include "core/base/error.h"

namespace rollcall {

struct HttpRequest {
  std::string_view method;
  std::string target;
  std::string body;
  std::string_view accept = "*/*";
  std::string_view more_headers;  // Whole lines.
};

struct HttpResponse {
  int status = 0;
  std::string body;
};

// Takes each piece of a successful response's body as it arrives. False stops the reading.
using BodySink = std::function<bool(std::string_view)>;

class HttpClient {
 public:
  HttpClient() = default;
  HttpClient(const HttpClient&) = delete;
  HttpClient& operator=(const HttpClient&) = delete;
  ~HttpClient() { disconnect(); }

  Status connect(const std::string& socket_path);
  // False also once the server has closed a connection that was kept for the next request.
  bool is_connected();
  void disconnect();

  // After an error the connection is closed, and the request may or may not have arrived.
  Result<HttpResponse> send(const HttpRequest& request, Deadline deadline,
                            const BodySink& sink = {});

  // Called a few times a second until an answer begins. An error ends the wait.
  std::function<Status(std::chrono::milliseconds waited)> on_silence;

 private:
  Status wait_for_answer(Deadline deadline) const;
  Status wait_for(short events, Deadline deadline) const;
  Status transmit(std::string_view bytes, Deadline deadline) const;
  Result<HttpResponse> receive(Deadline deadline, const BodySink& sink);

  int socket_ = -1;
};

// For a path segment or a query value.
std::string percent_encode(std::string_view text);

}  // namespace rollcall
