// Every operation, in the order in which they are shown.
#include "net/api/operations/backup.h"
#include "net/api/operations/check_harnesses.h"
#include "net/api/operations/close_instance.h"
#include "net/api/operations/create_checkpoint.h"
#include "net/api/operations/emit_event.h"
#include "net/api/operations/emit_events.h"
#include "net/api/operations/erase.h"
#include "net/api/operations/export.h"
#include "net/api/operations/get_activity.h"
#include "net/api/operations/get_audit.h"
#include "net/api/operations/get_brief.h"
#include "net/api/operations/get_conversation.h"
#include "net/api/operations/get_instance_details.h"
#include "net/api/operations/get_limits.h"
#include "net/api/operations/get_timeline.h"
#include "net/api/operations/heartbeat.h"
#include "net/api/operations/history.h"
#include "net/api/operations/hosts.h"
#include "net/api/operations/import_transcripts.h"
#include "net/api/operations/list_instances.h"
#include "net/api/operations/mark_seen.h"
#include "net/api/operations/proofs.h"
#include "net/api/operations/query_events.h"
#include "net/api/operations/register_instance.h"
#include "net/api/operations/report.h"
#include "net/api/operations/resume_instance.h"
#include "net/api/operations/status.h"
#include "net/api/operations/swarm.h"
#include "net/api/operations/wake_instance.h"

namespace rollcall {

std::span<const Operation> operations() {
  using namespace api;
  static const std::vector<Operation> all = {heartbeat(),
                                             register_instance(),
                                             close_instance(),
                                             list_instances(),
                                             get_instance_details(),
                                             emit_event(),
                                             emit_events(),
                                             create_checkpoint(),
                                             get_brief(),
                                             resume_instance(),
                                             wake_instance(),
                                             mark_seen(),
                                             report(),
                                             query_events(),
                                             get_activity(),
                                             get_timeline(),
                                             get_conversation(),
                                             search_history(),
                                             get_usage(),
                                             get_limits(),
                                             blame(),
                                             get_recap(),
                                             get_audit(),
                                             import_transcripts(),
                                             check_harnesses(),
                                             log_head(),
                                             log_key(),
                                             inclusion_proof(),
                                             consistency_proof(),
                                             export_window(),
                                             backup(),
                                             erase(),
                                             live(),
                                             ready(),
                                             api::health(),
                                             metrics(),
                                             prometheus(),
                                             swarm(),
                                             hosts(),
                                             accept_host(),
                                             openapi()};
  return all;
}

}  // namespace rollcall
