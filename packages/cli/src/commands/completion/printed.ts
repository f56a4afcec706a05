/** The completion library prints its results with `console.log`, and returns nothing. */
export function printedBy(print: () => void): string[] {
  /* eslint-disable no-console */
  const { log } = console;
  const lines: string[] = [];
  console.log = (line: string) => void lines.push(line);
  try {
    print();
  } finally {
    console.log = log;
  }
  /* eslint-enable no-console */
  return lines;
}
