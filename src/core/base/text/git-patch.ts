/** A name with a line break could pass for several entries, so such a name is quoted. */
export function showName(path: string): string {
  return /[\p{Cc}"]/u.test(path) ? JSON.stringify(path) : path;
}

/**
 * The patch that adds a file, or a remark if there is no `text` to show. Git compares only what its index knows, and
 * reading a repository must not write to that.
 */
export function patchOfNewFile(name: string, text: string | undefined): string {
  if (text === undefined) return `# ${showName(name)}: new; it is a link or a repository, or cannot be read\n`;
  const [before, after] = [showName(`a/${name}`), showName(`b/${name}`)];
  const title = `diff --git ${before} ${after}\nnew file\n`;
  if (text === '') return title;
  if (text.includes('\0')) return `${title}Binary files /dev/null and ${after} differ\n`;
  const lines = text.replace(/\n$/, '').split('\n');
  return `${title}--- /dev/null\n+++ ${after}\n@@ -0,0 +1,${lines.length} @@\n${lines.map((line) => `+${line}\n`).join('')}`;
}
