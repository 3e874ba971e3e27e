/** Only the signals whose numbers are the same on Linux and macOS. */
const SIGNALS: Record<number, string> = {
  4: 'SIGILL',
  6: 'SIGABRT',
  8: 'SIGFPE',
  9: 'SIGKILL',
  11: 'SIGSEGV',
  15: 'SIGTERM'
};

/** The signal of a negative exit status. */
export function signalName(exit: number): string {
  return SIGNALS[-exit] ?? String(-exit);
}
