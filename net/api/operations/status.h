#pragma once

#include "net/api/operations/fields.h"

namespace rollcall::api {

// These take no arguments.

inline Operation live() {
  return {.name = "live",
          .method = "GET",
          .path = "/livez",
          .access = Access::kOpen,
          .title = "Liveness",
          .description = "Answers as long as the daemon runs."};
}

inline Operation ready() {
  return {.name = "ready",
          .method = "GET",
          .path = "/readyz",
          .access = Access::kOpen,
          .title = "Readiness",
          .description = "200 if a write would be taken now, and 503 if not."};
}

inline Operation health() {
  return {
      .name = "health",
      .method = "GET",
      .path = "/v1/health",
      .title = "Health",
      .description =
          "The state of each component, and of the whole. The status is 200 whatever they are."};
}

inline Operation metrics() {
  return {.name = "metrics",
          .method = "GET",
          .path = "/v1/metrics",
          .title = "Metrics",
          .description = "Counters folded from the log, and measurements of the running daemon."};
}

inline Operation prometheus() {
  return {.name = "prometheus",
          .method = "GET",
          .path = "/metrics",
          .title = "Metrics for Prometheus",
          .description = "The same as Prometheus text. Only with --prometheus.",
          .media_type = kPrometheusType};
}

inline Operation openapi() {
  return {.name = "openapi",
          .method = "GET",
          .path = "/openapi.json",
          .title = "This description",
          .description = "The HTTP API as OpenAPI 3.1."};
}

}  // namespace rollcall::api
