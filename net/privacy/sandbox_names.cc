#include "net/privacy/sandbox_names.h"

#include "core/base/text.h"
#include "core/redaction/redactor.h"

namespace rollcall {

SandboxNames::SandboxNames(int64_t pid, const Exclusion& exclusion) : mounts_(pid) {
  std::vector<std::string> folders;
  for (const std::string& folder : exclusion.folders()) {
    for (const Path& inner : mounts_.inner_names_within(folder)) folders.push_back(inner);
  }
  exclusion_ = Exclusion::of_exactly(std::move(folders));
}

void SandboxNames::drop_if_excluded(std::string& text) const {
  if (exclusion_.is_named_in(text)) text = kRedacted;
}

void SandboxNames::translate_event(Json& data, const Path& inner_root) const {
  if (!data.is_object()) return;
  const Path root = mounts_.outer_name(inner_root);
  for (const char* name : {"command", "url", "query", "arguments"}) {
    if (at(data, name).is_string()) drop_if_excluded(data[name].get_ref<std::string&>());
  }
  if (!at(data, "files").is_array()) return;
  for (Json& file : data["files"]) {
    if (!at(file, "path").is_string()) continue;
    const Path path = mounts_.outer_name(inner_root / text_at(file, "path"));
    file["path"] =
        mend_utf8((lies_within(path, root) ? path.lexically_relative(root) : path).native());
  }
}

void SandboxNames::translate(Report& report) const {
  GitFacts& git = report.git;
  HarnessFacts& harness = report.harness;
  translate_event(report.event_data, git.worktree.empty() ? harness.cwd : git.worktree);
  std::string& namesake = git.repo.empty() ? harness.cwd : git.repo;
  const bool is_named_by_folder = report.project == Path(namesake).filename();
  for (std::string* path : {&harness.cwd, &git.repo, &git.worktree}) {
    if (!path->empty()) *path = mend_utf8(mounts_.outer_name(*path).native());
  }
  if (is_named_by_folder && Path(namesake).has_filename())
    report.project = shorten(Path(namesake).filename().native(), limits::kProjectChars);
  // It is only ever read through the sandbox, and its account is not taken for one of the host's.
  if (!harness.transcript_path.empty())
    harness.transcript_path =
        std::string(kInSandbox) + ("/" / Path(harness.transcript_path)).lexically_normal().native();
}

void SandboxNames::translate(Transcript& transcript) const {
  for (std::string& folder : transcript.folders) folder = mounts_.outer_name(folder);
  const auto translate_work = [&](events::Work& work) {
    drop_if_excluded(work.command);
    for (events::File& file : work.files) {
      if (file.path.starts_with('/')) file.path = mounts_.outer_name(file.path);
    }
  };
  const auto translate_body = [&]<class Type>(Type& event) {
    if constexpr (std::derived_from<Type, events::Work>) translate_work(event);
    if constexpr (std::same_as<Type, events::Decided>) translate_work(event.call);
    if constexpr (std::same_as<Type, events::ToolStarted>) {
      for (std::string* text : {&event.url, &event.query, &event.arguments})
        drop_if_excluded(*text);
    }
  };
  for (Transcript::Entry& entry : transcript.entries) std::visit(translate_body, entry.event);
}

}  // namespace rollcall
