import { join } from 'node:path';
import ts from 'typescript';
import { ROOT } from '../../testing/cli.js';

/**
 * Checks sources as modules in the repository's root, with its compiler options, and returns the
 * errors of each. One program serves them all, since loading the packages is the slow part.
 * Calls that are given the same `parsed` load each file once.
 */
export function typeErrors(
  sources: readonly { language: string; code: string }[],
  parsed = new Map<string, ts.SourceFile | undefined>(),
): string[][] {
  const { config } = ts.readConfigFile(join(ROOT, 'tsconfig.json'), ts.sys.readFile);
  const options: ts.CompilerOptions = {
    ...ts.parseJsonConfigFileContent({ ...config, files: [] }, ts.sys, ROOT).options,
    allowJs: true,
    checkJs: true,
    moduleDetection: ts.ModuleDetectionKind.Force,
  };
  const files = new Map(
    sources.map(({ language, code }, index) => [join(ROOT, `block-${index}.${language}`), code]),
  );
  const host = ts.createCompilerHost(options);
  host.readFile = (path) => files.get(path) ?? ts.sys.readFile(path);
  host.fileExists = (path) => files.has(path) || ts.sys.fileExists(path);
  host.getCurrentDirectory = () => ROOT;
  host.jsDocParsingMode = ts.JSDocParsingMode.ParseForTypeErrors;
  const { getSourceFile } = host;
  host.getSourceFile = (path, ...rest) => {
    if (files.has(path) || !parsed.has(path)) parsed.set(path, getSourceFile(path, ...rest));
    return parsed.get(path);
  };
  const program = ts.createProgram([...files.keys()], options, host);

  return [...files.keys()].map((path) => {
    const file = program.getSourceFile(path)!;
    return [...program.getSyntacticDiagnostics(file), ...program.getSemanticDiagnostics(file)].map(
      ({ start = 0, messageText }) =>
        `line ${file.getLineAndCharacterOfPosition(start).line + 1}: ${ts.flattenDiagnosticMessageText(messageText, '\n')}`,
    );
  });
}
