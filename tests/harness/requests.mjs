// Reads a request to the model, in any of the three APIs.

/** Copilot CLI puts this before each prompt. */
const TIME_TAG = /^<current_datetime>.*<\/current_datetime>\s*/;
/** OpenCode 2 puts this before a sub-agent's. */
const SUB_AGENT_PREAMBLE = /^You are a subagent spawned by another session\.\n/;

/** In Codex's code mode a sub-agent's task counts as encrypted, though the script's is plain. */
const textOf = (part) => (typeof part === 'string' ? part : (part.text ?? part.encrypted_content));

export const isOpenAiResult = ({ type }) =>
  ['function_call_output', 'custom_tool_call_output'].includes(type);

/**
 * Whether it is no part of a conversation, as a request for a title is. Such a one offers no tools,
 * or demands an answer in a given format. Codex's code mode lists its tools among the input.
 */
export function isOnTheSide({ tools, input = [], text }) {
  const offersTools = tools?.length > 0 || input.some((item) => item.tools?.length > 0);
  return !offersTools || Boolean(text?.format?.schema);
}

/**
 * What the conversation has told the model, in order: `{text}` for a prompt or a hook's context,
 * and `{answers}`, the id of the call, for a tool's result.
 */
export function inputsOf({ messages, input, contents }) {
  return (messages ?? input ?? contents ?? [])
    .filter(({ role }) => !['assistant', 'model'].includes(role))
    .flatMap((message) => message.content ?? message.parts ?? message)
    .map((part) => ({
      text: textOf(part)?.replace(TIME_TAG, '').replace(SUB_AGENT_PREAMBLE, ''),
      answers:
        part.tool_use_id ??
        part.functionResponse?.id ??
        (isOpenAiResult(part) ? part.call_id : undefined),
    }))
    .filter(({ text, answers }) => text ?? answers);
}

/** The model that a request asks for. Gemini names it in the path. */
export function modelOf({ url, body }) {
  return body.model ?? /models\/([^:]+):/.exec(url)?.[1];
}
