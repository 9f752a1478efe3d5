// What every report from a bridge, hook or status line starts from.
#pragma once

#include "core/home/exclusion.h"
#include "core/home/home.h"
#include "core/os/workplace.h"
#include "projections/registry/writes/report.h"

namespace rollcall {

// The process that started this one, past any shell that is there only to run one command.
int64_t harness_pid();

Path current_folder();

// By the present settings. While those cannot be read, whatever they seem to name is excluded.
Exclusion exclusion_in(const Home& home);
// Whether it covers the path, or the folder that the harness was started in.
bool is_excluded_here(const Exclusion& exclusion, const Path& path);

// What the boot envelope gives: an address, or `unroutable` and a line on stderr, or neither.
struct Envelope {
  static Envelope read(const Home& home);
  void add_to(Report& report) const;

  GivenAddress address;
  bool unroutable = false;
};
BOOST_DESCRIBE_STRUCT(Envelope, (), (address, unroutable))

// The daemon goes by the settings that it started with, so it may refuse an address that the
// present ones allow. True if it did, and that was said on stderr.
bool warn_if_refused(const Report& report, bool is_unroutable);

// A report, but for its kind.
Report base_report(Report::Source source, HarnessFacts harness, const Workplace& workplace,
                   int64_t pid, bool shared_process);

}  // namespace rollcall
