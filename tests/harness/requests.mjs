// Reads a request to the model, in any of the three APIs.

/** Copilot CLI puts this before each prompt. */
const TIME_TAG = /^<current_datetime>.*<\/current_datetime>\s*/;

/**
 * What the conversation has told the model, in order: `{text}` for a prompt or a hook's context,
 * and `{answers}`, the id of the call, for a tool's result.
 */
export function inputsOf({ messages, input, contents }) {
  return (messages ?? input ?? contents ?? [])
    .filter(({ role }) => !['assistant', 'model'].includes(role))
    .flatMap((message) => message.content ?? message.parts ?? message)
    .map((part) => ({
      text: (typeof part === 'string' ? part : part.text)?.replace(TIME_TAG, ''),
      answers:
        part.tool_use_id ??
        part.functionResponse?.id ??
        (part.type === 'function_call_output' ? part.call_id : undefined),
    }))
    .filter(({ text, answers }) => text ?? answers);
}

/** The model that a request asks for. Gemini names it in the path. */
export function modelOf({ url, body }) {
  return body.model ?? /models\/([^:]+):/.exec(url)?.[1];
}
