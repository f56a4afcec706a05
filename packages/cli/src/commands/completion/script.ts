import { script } from '@bomb.sh/tab';
import type { Invocation } from '../command.js';
import { printedBy } from './printed.js';

/**
 * In place of the library's script for bash, which runs the unfinished line through `eval`: there, a
 * Tab after `netloom import > cluster.yaml` overwrites the file. It also never offers file names.
 */
const BASH = `# bash completion for netloom
_netloom() {
  local line=\${COMP_LINE:0:COMP_POINT} words value rest
  COMPREPLY=()
  [[ $3 != *[\\<\\>] ]] || return 0
  # COMP_WORDS is also split at "=" and ":".
  IFS=$' \\t\\n' read -a words <<<"$line"
  [[ $line != *[^\\\\][[:space:]] ]] || words+=('')
  while IFS=$'\\t' read -r value rest; do
    case $value in
      :0) ;;
      :*) compopt +o default 2>/dev/null ;;
      *) COMPREPLY+=("$value") ;;
    esac
  done < <(netloom complete -- "\${words[@]:1}" 2>/dev/null)
  return 0
}
complete -o default -F _netloom netloom`;

export async function completion({ args: [shell = ''], output }: Invocation): Promise<number> {
  const lines = shell === 'bash' ? [BASH] : printedBy(() => script(shell, 'netloom', 'netloom'));
  output.emit(`${lines.join('\n')}\n`);
  return 0;
}
