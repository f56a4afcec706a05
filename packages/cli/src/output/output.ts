import type { Diagnostic } from '@netloom/core';
import { formatDiagnostic, formatFailure, type Failure } from './diagnostics.js';
import { toMarkdown } from './addons/markdown.js';
import { paint, printable, toJson, type Line } from './text.js';
import type { Io, Sink } from './io.js';

/**
 * Results go to stdout and all else to stderr. Under `-o json`, the results, diagnostics and error
 * of a run gather into one document, so stdout parses however the run ends. So they do under
 * `-o markdown`.
 */
export interface Output {
  readonly json: boolean;
  /** A result, as fields of the JSON document or as text. The first `headline` is the title of Markdown. */
  show(fields: object, format: () => readonly Line[], headline?: string): void;
  /** A result in a format that is not ours. It is all that stdout gets. */
  emit(text: string): void;
  /** Prints each diagnostic once, however often it is reported. */
  diagnose(diagnostics: readonly Diagnostic[]): void;
  /** Words for the operator that are no part of the result. */
  tell(lines: readonly Line[]): void;
  /** One line that the next output replaces. Only a terminal shows it. */
  progress(text: string): void;
  fail(failure: Failure): void;
  end(): void;
}

const CLEAR_LINE = '\r\x1b[2K';

export function createOutput(io: Io, json: boolean, markdown = false): Output {
  const { stdout, stderr, env } = io;
  const diagnostics = new Map<string, Diagnostic>();
  const document = {};
  const shown: (readonly Line[])[] = [];
  let title: string | undefined;
  let failed: Line[] = [];
  let emitted = false;
  let progressShown = false;

  const isCapable = (sink: Sink): boolean => sink.isTTY === true && env.TERM !== 'dumb';

  function clearProgress(): void {
    if (progressShown) stderr.write(CLEAR_LINE);
    progressShown = false;
  }

  function print(sink: Sink, lines: readonly Line[]): void {
    clearProgress();
    sink.write(paint(lines, isCapable(sink) && !env.NO_COLOR));
  }

  return {
    json,
    show(fields, format, headline) {
      title ??= headline;
      if (json) Object.assign(document, fields);
      else if (markdown) shown.push(format());
      else print(stdout, format());
    },
    emit(text) {
      clearProgress();
      stdout.write(text);
      emitted = true;
    },
    diagnose(reported) {
      for (const diagnostic of reported) {
        const lines = formatDiagnostic(diagnostic);
        const key = paint(lines);
        if (!diagnostics.has(key)) print(stderr, lines);
        diagnostics.set(key, diagnostic);
      }
    },
    tell: (lines) => print(stderr, lines),
    progress(text) {
      if (!isCapable(stderr)) return;
      // A line that wraps cannot be cleared.
      stderr.write(CLEAR_LINE + printable(text).slice(0, (stderr.columns || 80) - 1));
      progressShown = true;
    },
    fail(failure) {
      failed = formatFailure(failure);
      print(stderr, failed);
      Object.assign(document, { error: failure });
    },
    end() {
      clearProgress();
      if (markdown) {
        const notes = [...diagnostics.values()].flatMap(formatDiagnostic);
        stdout.write(
          toMarkdown({
            headline: title,
            result: shown.flat(),
            diagnostics: notes,
            failure: failed,
          }),
        );
      }
      if (!json || emitted) return;
      stdout.write(toJson({ ...document, diagnostics: [...diagnostics.values()] }));
    },
  };
}
