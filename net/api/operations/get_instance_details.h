#pragma once

#include "net/api/operations/fields.h"
#include "projections/registry/instance_reply.h"

namespace rollcall::api {

struct DetailsRequest {
  std::string instance_id;
  std::string project;
  std::optional<Timestamp> as_of;
  std::string host;
};

struct InstanceDetails {
  InstanceReply instance;

  static constexpr std::string_view kSchemaName = "InstanceDetails";
  static constexpr std::string_view kRequired = "instance";
};
BOOST_DESCRIBE_STRUCT(InstanceDetails, (), (instance))

inline Declared<DetailsRequest> get_instance_details() {
  return {
      {.name = "get_instance_details",
       .method = "GET",
       .path = "/v1/instances/{id}",
       .is_tool = true,
       .title = "Show an instance",
       .description = "Get one instance in full. If several match, you get `matches`: ask again "
                      "with a full id or a project.",
       .for_models = "Show one instance. The start of its id or hash will do."},
      {{&DetailsRequest::instance_id,
        field::instance_id("A full id, or the start of an id or of its six-character hash.")},
       {&DetailsRequest::project, field::project("Look only in this project.")},
       {&DetailsRequest::as_of, field::as_of()},
       field::tz(),
       {&DetailsRequest::host, field::host()}}};
}

}  // namespace rollcall::api
