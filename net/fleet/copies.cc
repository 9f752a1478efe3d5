#include "net/fleet/copies.h"

#include "core/base/text.h"

namespace rollcall {
namespace {

// A host's name is another machine's word, so it does not go into a path as it is.
Path copy_folder(const Home& home, std::string_view host) {
  return home.hosts() /
         fmt::format("{}-{}", slug_of(host), to_hex(view(sha256({fold_case(host)})).substr(0, 6)));
}

}  // namespace

Copy::Copy(Home folder, std::unique_ptr<Ledger> ledger, VerifierKey key)
    : folder_(std::move(folder)),
      ledger_(std::move(ledger)),
      reader_(std::move(key), ledger_->log()) {
  if (Result<std::string> head = read_file(folder_.root() / "head"))
    head_ = std::move(head).value();
}

Result<std::unique_ptr<Copy>> Copy::open(const Home& home, const Pin& pin) {
  const Home folder(copy_folder(home, pin.host));
  TRY(folder.prepare());
  if (!is_present(folder.root() / "pin"))
    TRY(write_file(folder.root() / "pin", encode(pin) + '\n'));
  VerifierKey key = TRY(VerifierKey::parse(pin.key));
  auto ledger = TRY(Ledger::open({.log = {folder.log(), folder.head_mark()},
                                  .snapshots = folder.snapshots(),
                                  .index = folder.index()}));
  return std::make_unique<Copy>(folder, std::move(ledger), std::move(key));
}

std::vector<Pin> Copy::pins_in(const Home& home) {
  std::vector<Pin> pins;
  std::error_code none;
  for (const auto& folder : std::filesystem::directory_iterator(home.hosts(), none)) {
    const auto pin = decode<Pin>(read_trimmed(folder.path() / "pin"));
    if (folder.path() == copy_folder(home, pin.host)) pins.push_back(pin);
  }
  return pins;
}

Status Copy::retire(const Home& home, std::string_view host) {
  const Path folder = copy_folder(home, host);
  if (rename(folder.c_str(), Path(folder).concat(".retired-" + to_hex(random_bytes(4))).c_str()) !=
      0)
    return system_failure("move the copy aside");
  return ok();
}

Result<bool> Copy::pull(JetStream& nats) {
  Result<bool> more = reader_.pull(nats);
  if (!reader_.head().empty() && reader_.head() != head_)
    TRY(write_file(folder_.root() / "head", head_ = reader_.head()));
  return more;
}

}  // namespace rollcall
