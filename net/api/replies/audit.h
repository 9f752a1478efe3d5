// The replies that an auditor asks for.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "core/json/codec.h"

namespace rollcall::api {

struct ProofReply {
  std::vector<std::string> hashes;
  uint64_t size = 0;

  static constexpr std::string_view kSchemaName = "Proof";
  static constexpr std::string_view kRequired = "hashes size";
  static constexpr auto kNotes = std::to_array<FieldNote>({{"hashes[]", "In base64."}});
};
BOOST_DESCRIBE_STRUCT(ProofReply, (), (hashes, size))

struct EarlierStamp {
  std::string head;
  std::string token;
  std::vector<std::string> consistency;

  static constexpr std::string_view kRequired = "head token consistency";
};
BOOST_DESCRIBE_STRUCT(EarlierStamp, (), (head, token, consistency))

struct SealReply {
  std::string head;
  std::string proof;
  Seq seq;
  std::optional<std::vector<std::string>> instances;
  std::string stamp;
  std::string stamp_failure;
  std::vector<EarlierStamp> stamps;
  uint64_t unfit_stamps = 0;

  static constexpr std::string_view kSchemaName = "Seal";
  static constexpr std::string_view kRequired = "head proof seq";
  static constexpr auto kNotes = std::to_array<FieldNote>({
      {"proof", "The text of proof.json, less the registrations and erasures."},
      {"instances", "With a project: the instances whose events are shown."},
      {"stamp", "The RFC 3161 reply over the head, in base64."},
      {"stamp_failure", "Why there is none, though [stamp] is set."},
      {"stamps", "The earlier ones that cover the window."},
      {"unfit_stamps", "Those in the home that are damaged, or of another history."},
  });
};
BOOST_DESCRIBE_STRUCT(SealReply, (),
                      (head, proof, seq, instances, stamp, stamp_failure, stamps, unfit_stamps))

struct BackupReply {
  std::string dir;
  uint64_t size = 0;
  std::string head;

  static constexpr std::string_view kSchemaName = "Backup";
  static constexpr std::string_view kRequired = "dir size head";
};
BOOST_DESCRIBE_STRUCT(BackupReply, (), (dir, size, head))

}  // namespace rollcall::api
