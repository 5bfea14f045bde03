// Reading the CSV that a tap writes.

/**
 * An empty field is NULL, and "" is the empty string. A last record that has no line end is still being
 * written, or was cut, and is left out.
 * @param {string} text @param {number} most records @returns {(string | null)[][]}
 */
export function parseCsv(text, most) {
  const field = /(?:"([^"]*(?:""[^"]*)*)"|([^",\n]*))([,\n])/y;
  const records = [];
  let record = [];
  for (let match = field.exec(text); match && records.length < most; match = field.exec(text)) {
    record.push(match[1] === undefined ? match[2] || null : match[1].replace(/""/g, '"'));
    if (match[3] === '\n') {
      records.push(record);
      record = [];
    }
  }
  return records;
}
