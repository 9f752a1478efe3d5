#pragma once

#include "net/api/operations/fields.h"

namespace rollcall::api {

inline Operation hosts() {
  return {.name = "hosts",
          .method = "GET",
          .path = "/v1/hosts",
          .title = "The fleet's hosts",
          .description =
              "This host and those that it follows, with their lag, last contact and any problem."};
}

struct AcceptRequest {
  std::string host;
};

inline Declared<AcceptRequest> accept_host() {
  return {
      {.name = "accept_host",
       .method = "POST",
       .path = "/v1/hosts/accept",
       .access = Access::kWrite,
       .title = "Accept a host's new key",
       .description = "Sets the copy of a followed host aside, and follows the later log that has "
                      "been offered under its name."},
      {{&AcceptRequest::host, field::host("The host.").needed()}}};
}

}  // namespace rollcall::api
