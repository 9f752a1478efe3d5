// Briefs, and resuming.
#pragma once

#include "net/api/operations/get_brief.h"
#include "net/engine/write_path.h"
#include "projections/registry/writes/resume.h"

namespace rollcall {

Status handle_brief(const Hosts& hosts, Workers& workers, const api::BriefRequest& request,
                    const Call& call);
Status handle_resume(const Hosts& hosts, WritePath& writes, Workers& workers, ResumeRequest request,
                     const Call& call);

}  // namespace rollcall
