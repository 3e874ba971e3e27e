interface ImportMeta {
  /** The bundler's own function, here for files that it includes as text. */
  webpackContext(
    folder: string,
    options: { recursive: boolean; regExp: RegExp }
  ): { keys(): string[]; (file: string): string };
}
