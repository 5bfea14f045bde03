// Numbers, times and statuses as people read them.

/**
 * The catalog's times are UTC.
 * @param {string} time @returns {number} milliseconds
 */
export function instant(time) {
  return Date.parse(`${time.slice(0, 19).replace(' ', 'T')}Z`) + 1000 * Number(`0${time.slice(19)}`);
}

/** @param {string} time */
export function clock(time) {
  return new Date(instant(time)).toLocaleTimeString(undefined, {hour12: false});
}

/** @param {string} time */
export function dayAndClock(time) {
  return `${new Date(instant(time)).toLocaleDateString(undefined, {month: 'short', day: 'numeric'})}, ${clock(time)}`;
}

/** @param {number | null} seconds */
export function duration(seconds) {
  if (seconds === null) return '';
  if (seconds < 0.001) return '<1 ms';
  if (seconds < 0.9995) return `${Math.round(seconds * 1000)} ms`;
  if (seconds < 59.95) return `${seconds.toFixed(1)} s`;
  const whole = Math.round(seconds);
  const minutes = Math.floor(whole / 60);
  return minutes < 60 ? `${minutes} min ${whole % 60} s` : `${Math.floor(minutes / 60)} h ${minutes % 60} min`;
}

/** @param {number} count @param {string} noun */
export function counted(count, noun) {
  return `${count.toLocaleString('en-US')} ${noun}${count === 1 ? '' : 's'}`;
}

/** @param {string} name */
export function inWords(name) {
  return name.replace(/_/g, ' ');
}

/** @param {string} text @param {number} most characters */
export function shortened(text, most) {
  const characters = [...text];
  return characters.length > most ? `${characters.slice(0, most - 1).join('')}…` : text;
}
