package dev.hadron.internal.ir.graph;

import dev.hadron.Shape;
import dev.hadron.internal.ir.Op;
import dev.hadron.internal.ir.expr.Expr;
import dev.hadron.internal.ir.expr.Program;
import dev.hadron.internal.ir.primitive.Elementwise;
import java.util.List;

/** Takes the operator calls of a graph that is being written. */
@FunctionalInterface
public interface Emitter {
  /** Returns the outputs of a call. */
  List<Ref> emit(Op op, List<Ref> inputs);

  default Ref emit(Op op, Ref... inputs) {
    return emit(op, List.of(inputs)).getFirst();
  }

  /**
   * Emits formulas in which input {@code i} stands for {@code candidates[i]}. Only those used are
   * read.
   */
  default List<Ref> elementwise(
      String name, Shape shape, List<Ref> candidates, List<Expr> results) {
    Program program = Program.of(results);
    List<Integer> used = program.inputs();
    Program renumbered =
        Program.of(
            program.call(
                input -> Expr.input(used.indexOf(input), candidates.get(input).type().dtype())));
    return emit(
        new Elementwise(name, shape, renumbered), used.stream().map(candidates::get).toList());
  }
}
