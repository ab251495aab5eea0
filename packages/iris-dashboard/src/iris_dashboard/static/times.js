// Shows times in the reader's zone and language. The server writes them in UTC.

const DAY = { month: "short", day: "numeric" };
const HOUR = { hour: "numeric", minute: "2-digit" };
const STYLES = {
  day: DAY,
  "utc-day": { ...DAY, timeZone: "UTC" },
  hour: HOUR,
  short: { ...DAY, ...HOUR },
  dated: { ...DAY, year: "numeric" },
  full: { ...DAY, ...HOUR, year: "numeric", second: "2-digit", timeZoneName: "short" },
};
export const formats = Object.fromEntries(
  Object.entries(STYLES).map(([name, style]) => [name, new Intl.DateTimeFormat(undefined, style)]),
);

function written(moment, style) {
  const minutes = Math.floor((Date.now() - moment) / 60_000);
  if (style === "ago" && minutes >= 0 && minutes < 7 * 1440) {
    if (minutes < 60) return minutes ? `${minutes} min ago` : "just now";
    return minutes < 1440 ? `${Math.floor(minutes / 60)} h ago` : `${Math.floor(minutes / 1440)} d ago`;
  }
  if (style !== "ago" && style !== "short") return formats[style].format(moment);
  const isThisYear = moment.getFullYear() === new Date().getFullYear();
  return formats[isThisYear ? "short" : "dated"].format(moment);
}

function localise() {
  for (const element of document.querySelectorAll("[datetime]")) {
    const moment = new Date(element.getAttribute("datetime"));
    element.textContent = written(moment, element.dataset.style);
    if (element.matches("time")) element.title = formats.full.format(moment);
  }
}

localise();
setInterval(localise, 60_000);
document.addEventListener("swapped", localise);
