// The one place that decides which words may be stored. It leaves out excluded folders, withholds
// whatever is not to be recorded, removes secrets, and drops requests to erase.
//
// Hooks use it before they send or spool, the daemon on each request before that is hashed and
// decided, and observers and imports on what they find. It is for any thread.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "core/base/text.h"
#include "core/events/event.h"
#include "core/home/config.h"
#include "core/json/fields.h"

namespace rollcall {

// Proof that a request has passed.
class PassedRequest {
 private:
  friend class PrivacyGate;
  explicit PassedRequest() = default;
};

// All that the committer takes. Only the gate can make any but an empty one.
class PassedDrafts {
 public:
  PassedDrafts() = default;

  bool empty() const { return drafts_.empty(); }
  std::vector<Draft> release() && { return std::move(drafts_); }

 private:
  friend class PrivacyGate;
  explicit PassedDrafts(std::vector<Draft> drafts) : drafts_(std::move(drafts)) {}

  std::vector<Draft> drafts_;
};

// Where a harness's event or an observer's finding comes from.
struct EventOrigin {
  Path cwd;
  Path root;  // Paths are made relative to it, so that a file has one name in every checkout.
  std::optional<GitFacts> git;  // If it is given, the disk is not looked at.
  bool keeps_texts = true;
  bool keeps_files = true;
};

class PrivacyGate {
 public:
  // The config must have loaded.
  explicit PrivacyGate(const Config& config);

  // Whether a conversation is in an excluded folder, so that nothing of it may be recorded.
  bool excludes(const HarnessFacts& harness, const GitFacts& git) const;

  // Every text of a write, whose fields these are. It may be passed again without change.
  template <class Request>
  PassedRequest pass_request(std::span<const Field> fields, Request& request) const;
  // What was decided from such a request, and from the log.
  static PassedDrafts pass_decided(std::vector<Draft> drafts, const PassedRequest& request);

  // Also cuts its texts to length, which must follow the search for secrets.
  void pass_found(Draft& draft, const EventOrigin& origin) const;
  // Any drafts. Those that have passed already stay as they are.
  PassedDrafts pass(std::vector<Draft> drafts) const;

  // For a fact that is compared with the stored one before it becomes an event.
  std::string pass_text(std::string text, size_t max_chars) const;
  // Empty if titles are withheld.
  std::string pass_title(std::string text) const;
  const Redactor& redactor() const { return redactor_; }

 private:
  class EventPass;

  // A caller's event, and where it was sent from.
  struct Given {
    std::string_view type;
    Json& data;
    bool is_from_harness = false;
    std::string_view cwd;
    const GitFacts& git;
  };

  bool withholds(std::string_view name) const;
  void pass_named(std::string_view name, std::string& text) const;
  void pass_prose(std::string& text) const;
  void pass_command(std::string& command) const;
  void pass_arguments(std::string& arguments) const;
  void drop_if_excluded(std::string& text) const;
  void pass_tree(Json& tree) const;
  void pass_field(const Field& field, Slot slot) const;
  void pass_fields(std::span<const Field> fields, void* request) const;
  void withhold_from(const Given& event) const;
  void drop_excluded_from(const Given& event) const;

  Redactor redactor_;
  Exclusion exclusion_;
  bool records_prompts_;
  bool records_replies_;
  bool records_arguments_;
};

// Whether it was nothing but words, and those were withheld.
bool is_emptied(const Draft& draft);

template <class Request>
PassedRequest PrivacyGate::pass_request(std::span<const Field> fields, Request& request) const {
  const GitFacts nowhere;
  if constexpr (requires { request.events; }) {
    for (auto& event : request.events)
      withhold_from({event.event_type, event.event_data, false, {}, nowhere});
  } else if constexpr (requires { request.event_data, request.harness; }) {
    withhold_from({request.event_type, request.event_data, true, request.harness.cwd, request.git});
  } else if constexpr (requires { request.event_data; }) {
    withhold_from({request.event_type, request.event_data, false, {}, nowhere});
  }
  if constexpr (requires { request.git; })
    request.git.remote = without_credentials(std::move(request.git.remote));
  pass_fields(fields, &request);
  // The marks that stand for secrets may have made it too long.
  if constexpr (requires { request.project; }) {
    if (request.project.size() > limits::kProjectChars)
      request.project = shorten(request.project, limits::kProjectChars);
  }
  return PassedRequest();
}

}  // namespace rollcall
