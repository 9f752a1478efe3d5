// The token arrives in the address's fragment, which a browser sends to no server.

const STORAGE_KEY = 'rollcall-token';

/** Moves a token out of the address, and returns the one that this tab has, or ''. */
export function takeToken() {
  const given = new URLSearchParams(location.hash.slice(1)).get('token');
  if (given !== null) history.replaceState(null, '', location.pathname + location.search);
  let token = given;
  try {
    if (given === null) token = sessionStorage.getItem(STORAGE_KEY);
    else sessionStorage.setItem(STORAGE_KEY, given);
  } catch {
    // Storage is switched off, so the token lasts only until the next reload.
  }
  // What no header can hold would make fetch fail as if the daemon were away.
  return token && /^[!-~]+$/.test(token) ? token : '';
}
