package dev.hadron.internal.ir.graph;

import dev.hadron.Shape;
import dev.hadron.internal.ir.Op;
import dev.hadron.internal.ir.expr.Expr;
import dev.hadron.internal.ir.expr.Program;
import dev.hadron.internal.ir.primitive.Elementwise;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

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

  /**
   * Returns outputs as arrays of their own: copies of those that are read-only, or share storage
   * with an input or each other.
   */
  default List<Ref> separate(List<Ref> inputs, List<Ref> outputs) {
    Set<Ref> taken = inputs.stream().map(Ref::root).collect(Collectors.toCollection(HashSet::new));
    var separate = new ArrayList<Ref>();
    for (Ref output : outputs) {
      separate.add(
          taken.add(output.untied().root()) && !output.untied().repeatsElements()
              ? output
              : emit(Elementwise.copy(output.type()), output));
    }
    return separate;
  }
}
