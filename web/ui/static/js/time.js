// Keeps every "3 min ago" true while a page stays open.

const MINUTE = 60_000;
const HOUR = 60 * MINUTE;

/**
 * Words an age as the server does.
 * @param {number} elapsed In milliseconds; negative for a time ahead.
 */
function age(elapsed) {
  const abs = Math.abs(elapsed);
  if (abs < MINUTE) return "just now";
  let span = `${Math.floor(abs / (24 * HOUR))} days`;
  if (abs < HOUR) span = `${Math.floor(abs / MINUTE)} min`;
  else if (abs < 48 * HOUR) span = `${Math.floor(abs / HOUR)} h`;
  return elapsed < 0 ? `in ${span}` : `${span} ago`;
}

export function startClock() {
  setInterval(() => {
    for (const time of document.querySelectorAll("time")) {
      if (time.title) time.textContent = age(Date.now() - Date.parse(time.dateTime));
    }
  }, 15_000);
}
