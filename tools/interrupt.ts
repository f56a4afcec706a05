/**
 * Aborts in place of ending the process. One Ctrl-C arrives several times, by way of npm and tsx,
 * and none of them may cut the clean-up short.
 */
export function abortOnSignals(): AbortController {
  const interrupt = new AbortController();
  for (const name of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(name, () => interrupt.abort());
  return interrupt;
}
