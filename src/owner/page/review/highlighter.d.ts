export const highlighter: {
  /** By name or by alias. The aliases include the usual file extensions. */
  getLanguage(name: string): object | undefined;
  highlight(code: string, options: { language: string; ignoreIllegals: boolean }): { value: string };
};
