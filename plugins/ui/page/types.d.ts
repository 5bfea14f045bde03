// What `weir graph` and `weir execution` print, and the page's own records.

interface Constraint { task: string; result: string; if: string | null }
interface Output { name: string; is_main: boolean; readers: string[] }
interface Component { name: string; type: string; line: number; outputs: Output[] }
interface Task {
  path: string; type: string; line: number; delayed: boolean; disabled: boolean;
  after: Constraint[]; components: Component[];
}
interface Diagnostic {
  severity: string; file: string; line: number; column: number; message: string; hint: string;
  task: string; component: string;
}
interface Graph { name: string; tasks: Task[]; diagnostics: Diagnostic[] }

interface Run {
  execution_id: string; status: string; created: string; started: string | null; ended: string | null;
  seconds: number | null;
}
interface TaskRun {
  path: string; type: string; status: string; runs: number; started: string | null; ended: string | null;
  seconds: number | null; error: string | null; counters: Record<string, number>;
}
interface Message { time: string; level: string; task: string; message: string }
interface TapRequest { task: string; output: string; max_rows: number; filter: string }
interface Tap extends TapRequest { file: string; rows: number; error: string | null }
interface RunDetail extends Run {
  parameters: { name: string; value: string | null }[];
  tasks: TaskRun[]; messages: Message[]; taps: Tap[]; start_error: string;
}
interface TapFile { csv: string; is_cut: boolean; is_missing: boolean }
/** The first record is the header, and null is NULL. */
interface TappedRows { key: string; records: (string | null)[][]; isCut: boolean; isMissing: boolean }

/** A task, one of its components, or the path from one of that component's outputs. */
interface Choice { task: string; component?: string; output?: string }

interface Point { x: number; y: number }
interface Size { width: number; height: number }
interface Box extends Point, Size {}

type Child = Node | string | false | null | undefined | Child[];
type Attributes = Record<string, string | number | boolean | null | undefined | ((event: any) => unknown)>;

declare const dagre: {
  graphlib: { Graph: new (options: object) => any };
  layout(graph: object): void;
};
