// The token arrives in the address's fragment, which a browser sends to no server, or is pasted.

const STORAGE_KEY = 'rollcall-token';

/** Moves a token out of the address, and returns the one that this tab has, or ''. */
export function takeToken() {
  const given = new URLSearchParams(location.hash.slice(1)).get('token');
  if (given !== null) history.replaceState(null, '', location.pathname + location.search);
  return keepToken(given);
}

/** Takes a token, or an address with one, that was never visited. @param {string} pasted */
export function takePasted(pasted) {
  return keepToken(pasted.trim().replace(/^.*#token=/, ''));
}

/** @param {string | null} given */
function keepToken(given) {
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
