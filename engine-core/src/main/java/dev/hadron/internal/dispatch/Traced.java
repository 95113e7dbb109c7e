package dev.hadron.internal.dispatch;

import dev.hadron.Context;
import dev.hadron.internal.ir.Layout;
import dev.hadron.internal.ir.Op;
import dev.hadron.internal.ir.TensorType;
import dev.hadron.internal.ir.graph.Emitter;
import dev.hadron.internal.ir.graph.Graph;
import dev.hadron.internal.ir.graph.Ref;
import dev.hadron.internal.ir.graph.Rewrite;
import dev.hadron.internal.ir.primitive.Broadcast;
import dev.hadron.internal.ir.primitive.Detach;
import dev.hadron.internal.ir.primitive.Overlay;
import dev.hadron.internal.ir.primitive.Permute;
import dev.hadron.internal.ir.primitive.Reshape;
import dev.hadron.internal.ir.primitive.Slice;
import dev.hadron.internal.ir.primitive.Unfold;
import dev.hadron.internal.ir.primitive.View;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * A value of a graph that is being traced. A graph has no writes, so an array is a cell whose
 * content is replaced, seen through a chain of views. Views of one cell then share writes as they
 * would in storage.
 */
public final class Traced implements Value {
  /** What would be one piece of storage. */
  static final class Cell {
    final Ref original;
    Ref current;

    Cell(Ref original) {
      this.original = original;
      this.current = original;
    }
  }

  private final Trace trace;
  private final Cell cell;
  private final List<View> views;

  /** The layout that this would have if its cell were contiguous. */
  private final Layout layout;

  private Ref ref;

  /** The cell's content from which {@link #ref} was derived. */
  private Ref refSource;

  private volatile boolean closed;

  Traced(Trace trace, Cell cell) {
    this(trace, cell, List.of(), Layout.contiguous(cell.current.type()), cell.current);
  }

  private Traced(Trace trace, Cell cell, List<View> views, Layout layout, Ref ref) {
    this.trace = trace;
    this.cell = cell;
    this.views = views;
    this.layout = layout;
    this.ref = ref;
    this.refSource = cell.current;
  }

  @Override
  public TensorType type() {
    return layout.type();
  }

  @Override
  public Context context() {
    return trace.context();
  }

  @Override
  public boolean isClosed() {
    return closed;
  }

  @Override
  public void close() {
    closed = true;
  }

  /** For an argument or a captured array, the graph input that it came in as. */
  public Ref input() {
    return cell.original;
  }

  /** Returns the updates that store what was written to a graph's first inputs. */
  public static List<Graph.Update> updates(List<Traced> inputs) {
    return IntStream.range(0, inputs.size())
        .filter(i -> !inputs.get(i).cell.current.equals(inputs.get(i).cell.original))
        .mapToObj(i -> new Graph.Update(i, inputs.get(i).cell.current))
        .toList();
  }

  Trace trace() {
    return trace;
  }

  Cell cell() {
    return cell;
  }

  List<View> views() {
    return views;
  }

  /** Returns its present value. */
  Ref read() {
    if (!refSource.equals(cell.current)) {
      refSource = cell.current;
      ref = stages().getLast();
    }
    return ref;
  }

  Traced view(View view) {
    Layout viewed = view.layout(layout);
    Ref value = trace.out().emit(view, read());
    if (viewed == null) {
      return new Traced(trace, new Cell(value));
    }
    return new Traced(
        trace, cell, Stream.concat(views.stream(), Stream.of(view)).toList(), viewed, value);
  }

  /**
   * Replaces its part of the cell, by undoing each view in turn. The part is as the writer saw it.
   */
  void write(Op writer, Ref part, Ref value) {
    layout.requireWritable(writer.name());
    Emitter out = trace.out();
    List<Ref> stages = stages();
    Ref whole = value;
    for (int i = views.size() - 1; i >= 0; i--) {
      Ref before = stages.get(i);
      whole =
          switch (views.get(i)) {
            case Slice slice -> out.emit(new Overlay(slice), before, whole);
            case Permute permute -> out.emit(permute.inverse(), whole);
            case Reshape _, Detach _ -> out.emit(new Reshape(before.type().shape()), whole);
            case Broadcast _, Unfold _ -> {
              if (whole.type().size() != before.type().size()) {
                throw writer.refuse("while tracing, no part of a broadcast view can be written");
              }
              yield out.emit(new Reshape(before.type().shape()), whole);
            }
          };
    }
    cell.current = out.emit(new Rewrite(writer.name()), cell.current, whole, part, value);
  }

  /** The cell's content, then that after each view. */
  private List<Ref> stages() {
    var stages = new ArrayList<>(List.of(cell.current));
    views.forEach(view -> stages.add(trace.out().emit(view, stages.getLast())));
    return stages;
  }
}
