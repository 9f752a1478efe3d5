// The layouts of OpenCode's database. Version 2 has tables of its own in the file of version 1.
//
// A fork begins with copies of its origin's messages, which keep their times. Those are left out.
#pragma once

#include <array>

#include "core/harness/transcript.h"

namespace rollcall {

inline constexpr std::array<TranscriptFormat::Schema, 2> kOpenCodeSchemas = {{
    {.table = "session_v2",
     .conversations =
         "SELECT id, time_updated FROM session_v2 WHERE parent_id IS NULL ORDER BY time_created",
     .family = R"(
        WITH RECURSIVE family(id, changed) AS (
          SELECT id, time_updated FROM session_v2 WHERE id = ?1 UNION
          SELECT s.id, s.time_updated FROM session_v2 s JOIN family f ON s.parent_id = f.id)
        SELECT id, max(changed, coalesce((SELECT time_updated FROM session_message
                                          WHERE session_id = family.id ORDER BY seq DESC), 0))
          FROM family)",
     // The rest is what the session's totals have beyond its messages': the request for a title.
     .records = R"(
        WITH counted AS (
          SELECT total(json_extract(data, '$.tokens.input')) AS input,
                 total(json_extract(data, '$.tokens.output')) AS output,
                 total(json_extract(data, '$.tokens.reasoning')) AS reasoning,
                 total(json_extract(data, '$.tokens.cache.read')) AS read,
                 total(json_extract(data, '$.tokens.cache.write')) AS write,
                 total(json_extract(data, '$.cost')) AS cost
            FROM session_message WHERE session_id = ?1 AND json_valid(data))
        SELECT changed, record FROM (
          SELECT 0 AS changed, -1 AS seq,
                 json_object('session', id, 'parent', parent_id, 'folder', directory,
                   'title', title, 'version', version, 'created', time_created,
                   'forked_from', fork_session_id, 'at_rest', time_idle >= coalesce(time_busy, 0),
                   'rest', json_object('cost', s.cost - c.cost, 'tokens', json_object(
                     'input', CAST(tokens_input - c.input AS INTEGER),
                     'output', CAST(tokens_output - c.output AS INTEGER),
                     'reasoning', CAST(tokens_reasoning - c.reasoning AS INTEGER),
                     'cache', json_object('read', CAST(tokens_cache_read - c.read AS INTEGER),
                                          'write', CAST(tokens_cache_write - c.write AS INTEGER)))))
                   AS record
            FROM session_v2 s, counted c WHERE id = ?1
          UNION ALL
          SELECT m.time_updated, m.seq,
                 '{"id":' || json_quote(m.id) || ',"type":' || json_quote(m.type) ||
                 ',"data":' || m.data || '}'
            FROM session_message m JOIN session_v2 s ON s.id = m.session_id
            WHERE s.id = ?1 AND m.time_updated >= ?2 AND m.time_created >= s.time_created
              AND (?3 OR m.type != 'user')
          ORDER BY seq))"},

    {.table = "session",
     .conversations =
         "SELECT id, time_updated FROM session WHERE parent_id IS NULL ORDER BY time_created",
     .family = R"(
        WITH RECURSIVE family(id, changed) AS (
          SELECT id, time_updated FROM session WHERE id = ?1 UNION
          SELECT s.id, s.time_updated FROM session s JOIN family f ON s.parent_id = f.id)
        SELECT id, max(changed, coalesce((SELECT time_updated FROM message
                                          WHERE session_id = family.id ORDER BY time_created DESC), 0))
          FROM family)",
     .records = R"(
        SELECT changed, record FROM (
          SELECT 0 AS changed, 0 AS time, '' AS message, '' AS part,
                 json_object('session', id, 'parent', parent_id, 'folder', directory,
                             'title', title, 'version', version, 'created', time_created) AS record
            FROM session WHERE id = ?1
          UNION ALL
          SELECT m.time_updated, m.time_created, m.id, '',
                 '{"id":' || json_quote(m.id) || ',"message":' || m.data || '}'
            FROM message m JOIN session s ON s.id = m.session_id
            WHERE s.id = ?1 AND m.time_updated >= ?2 AND m.time_created >= s.time_created
          UNION ALL
          SELECT m.time_updated, m.time_created, m.id, p.id, '{"part":' || p.data || '}'
            FROM message m JOIN session s ON s.id = m.session_id JOIN part p ON p.message_id = m.id
            WHERE ?3 AND s.id = ?1 AND m.time_updated >= ?2 AND m.time_created >= s.time_created
          ORDER BY time, message, part))"},
}};

}  // namespace rollcall
