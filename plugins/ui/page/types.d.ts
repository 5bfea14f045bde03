// What the server answers, and the two libraries that the page loads.

interface Output { name: string; is_main: boolean; readers: string[] }
interface Component { name: string; type: string; line: number; outputs: Output[] }
interface Task {
  path: string; type: string; line: number; delayed: boolean; disabled: boolean;
  after: { task: string; result: string; if: string }[];
  components: Component[];
}
interface Diagnostic {
  severity: string; file: string; line: number; message: string; hint: string; task: string; component: string;
}
interface Graph { name: string; tasks: Task[]; diagnostics: Diagnostic[] }

interface RowPath { task: string; output: string }
interface TapRequest extends RowPath { max_rows: number; filter: string }
interface Tap extends RowPath { rows: number | null; filter: string | null; error: string | null }
interface TappedRows { csv: string; is_cut: boolean; is_missing: boolean }
interface TaskResult {
  path: string; status: string; runs: number; started: string | null; ended: string | null; seconds: number;
  error: string | null; counters: Record<string, number>;
}
interface Summary { execution_id: string; status: string; created: string; started: string | null; seconds: number | null }
interface Execution extends Summary {
  start_error: string; tasks: TaskResult[]; taps: Tap[];
  messages: { time: string; level: string; task: string; message: string }[];
}

interface Point { x: number; y: number }
interface Size { width: number; height: number }
// A task, or a component of the data flow `task`. The package itself is the box whose `task` is empty.
interface Box {
  name: string; type: string; task: string; component: string; delayed: boolean; disabled: boolean;
  boxes: Box[]; arrows: Arrow[];
}
// It has no `to` if nothing reads the output.
interface Arrow { from: Box; to?: Box; label: string; is_for_failure: boolean; path?: RowPath }
interface Placed extends Point, Size { box: Box; inside?: Layout }
interface Layout extends Size { boxes: Placed[]; arrows: (Point & Size & { arrow: Arrow; points: Point[] })[] }

declare namespace dagre {
  namespace graphlib {
    class Graph {
      constructor(options: object);
      setGraph(label: object): void;
      setNode(name: string, label: object): void;
      setEdge(from: string, to: string, label: object, name: string): void;
      graph(): Size;
    }
  }
  function layout(graph: graphlib.Graph): void;
}
declare const d3: { csvParseRows(text: string): string[][] };
