// The shapes that the modules share. Replies are as in /openapi.json, less the fields not shown.

/**
 * @typedef {object} Instance
 * @property {string} instance_id
 * @property {string} project
 * @property {string} status
 * @property {string} state
 * @property {string} shown_as
 * @property {string} created_at
 * @property {string} last_heartbeat
 * @property {number} context_percent
 * @property {string[]} tags
 * @property {string} host
 * @property {string} [title]
 * @property {string} [last_prompt]
 * @property {string} [last_reply]
 * @property {string} [reply_end]
 * @property {string} [failure]
 * @property {string} [doing]
 * @property {string} [was_doing]
 * @property {string} [needs_you]
 * @property {boolean} [cut_short]
 * @property {{total: number, cost_usd?: number}} [usage]
 * @property {string} [state_since]
 * @property {string} [last_progress]
 * @property {string} [model]
 * @property {boolean} [context_reported]
 * @property {string} [ending]
 * @property {string} [stale_reason]
 * @property {string} [closed_at]
 * @property {string} [close_reason]
 * @property {string} [current_epic]
 * @property {string} [agent_id] Only a sub-agent has one.
 * @property {string} [parent_id]
 * @property {string} [previous_id]
 * @property {string} [identity]
 * @property {boolean} [alive]
 * @property {boolean} [conflict]
 * @property {boolean} [imported]
 * @property {{pid: number}} [process]
 * @property {{name: string, cwd?: string}} [harness]
 * @property {{branch?: string, commit?: string}} [git]
 * @property {{tty?: string, tmux?: {session?: string, pane?: string}}} [terminal]
 */

/**
 * @typedef {object} LogEvent
 * @property {number} seq
 * @property {string} time
 * @property {string} type
 * @property {string} [instance_id]
 * @property {string} [request_hash]
 * @property {Record<string, unknown>} data Any program can emit events, so nothing in it is sure.
 */

/**
 * @typedef {object} Timeline
 * @property {{phase: string, start: string, end?: string}[]} spans
 * @property {{kind: string, time: string}[]} marks
 * @property {LogEvent} [news]
 * @property {boolean} whole
 */

/**
 * @typedef {{event: LogEvent, places: string[]}} Step
 * @typedef {{instance_id: string, host: string, title?: string, tags: string[]}} SubAgent
 * @typedef {{kind: string, depth: number, text?: string, number?: number}} MarkdownNode
 *
 * @typedef {object} Passage
 * @property {string} kind
 * @property {string} time
 * @property {Step[]} steps
 * @property {SubAgent} [subagent]
 * @property {MarkdownNode[]} [markdown]
 *
 * @typedef {object} ConversationPage
 * @property {{passage: number, step: number}} [first]
 * @property {Passage[]} passages
 * @property {string} cursor
 * @property {boolean} has_more
 * @property {boolean} [truncated]
 * @property {boolean} [lacks_subagents]
 */

/**
 * @typedef {object} Host
 * @property {string} host
 * @property {boolean} self
 * @property {string} status
 * @property {number} verified_size
 * @property {number} [lag]
 * @property {string} [last_seen]
 * @property {string} [problem]
 * @property {string} [problem_detail]
 * @property {number} [erased_seq]
 */

/**
 * @typedef {object} Limit
 * @property {string} harness
 * @property {string} [account]
 * @property {string} [host]
 * @property {number} window_minutes
 * @property {number} used_percent
 * @property {string} resets_at
 */

/**
 * @typedef {Record<'key' | 'mode' | 'state' | 'reason' | 'provenance', string>} Component
 * @typedef {{state: string, reason?: string, version?: string, components?: Component[]}} Health
 */

/**
 * @typedef {object} Brief
 * @property {Instance} instance
 * @property {string} brief
 * @property {string} [resume_command]
 * @property {string} [sandbox_command]
 * @property {{message: string}[]} warnings
 */

/**
 * @typedef {object} Hit
 * @property {boolean} [one_shot]
 * @property {string} instance_id
 * @property {string} [title]
 * @property {string} project
 * @property {string} [harness]
 * @property {string} host
 * @property {string} time
 * @property {number} seq
 * @property {string} matched
 * @property {string} snippet
 * @property {string[]} [matches]
 * @property {string} resume
 */

/**
 * @typedef {Record<'input' | 'cache_read' | 'cache_write' | 'output' | 'total', number>
 *   & {cost_usd?: number, known_cost_usd?: number}} Amount
 * @typedef {Amount & {key: string, project?: string, title?: string}} UsageRow
 * @typedef {{rows: UsageRow[], total: Amount & {uncounted?: number}, unpriced?: string[],
 *   prices_dated: string}} Usage
 */

/**
 * An instance's `shown_as`, or `unknown` for a word from a newer daemon.
 * @typedef {'waiting' | 'lost' | 'gone' | 'working' | 'idle' | 'active' | 'stale' | 'closed'
 *   | 'unknown'} Phase
 */

/**
 * An instance, with what sorting and searching need worked out once.
 * @typedef {object} Agent
 * @property {string} key Unique even when two hosts claim one id.
 * @property {Instance} instance
 * @property {Phase} phase
 * @property {string} standing Why it needs a person, or else its phase.
 * @property {string} project In lower case.
 * @property {string} remote The followed host whose log has it, or '' for this host.
 */

/**
 * The stretch of time that the lanes show, in Unix milliseconds.
 * @typedef {object} Period
 * @property {number} start
 * @property {number} end
 * @property {number} moment The time at which the fleet is shown.
 * @property {boolean} live
 */

export {};
