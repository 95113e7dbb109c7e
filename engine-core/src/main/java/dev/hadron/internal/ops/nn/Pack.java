package dev.hadron.internal.ops.nn;

import dev.hadron.NDArray;
import dev.hadron.Shape;
import dev.hadron.internal.ir.Packing;
import dev.hadron.internal.ir.Shapes;
import dev.hadron.internal.ir.TensorType;
import dev.hadron.internal.ir.primitive.Permute;
import dev.hadron.internal.ir.primitive.Slice;
import dev.hadron.internal.ops.CompositeOp;
import dev.hadron.internal.ops.Ops;
import dev.hadron.internal.ops.array.Assembly;
import dev.hadron.internal.ops.array.Views;
import java.util.List;

/** Gives a weight's elements as a vector, in the order of a packing. */
public record Pack(Packing packing) implements CompositeOp {
  @Override
  public List<TensorType> infer(List<TensorType> inputs) {
    return List.of(inputs.getFirst().with(Shape.of(packing.stored().size())));
  }

  @Override
  public List<NDArray> define(List<NDArray> inputs) {
    NDArray weight = Views.reshape(inputs.getFirst(), packing.shape());
    NDArray padded =
        packing.padded().equals(packing.shape())
            ? weight
            : Assembly.embed(weight, packing.padded(), unpadded(), 0);
    List<Integer> order = packing.logicalOrder();
    NDArray parts = Views.reshape(padded, Shapes.select(packing.stored(), order));
    return List.of(Ops.apply(new Permute(order).inverse(), parts).flatten());
  }

  /** The inverse, for definitions. It is a view unless an axis has several parts. */
  NDArray undo(NDArray packed, Shape weight) {
    NDArray parts =
        Ops.apply(new Permute(packing.logicalOrder()), Views.reshape(packed, packing.stored()));
    return Views.reshape(Ops.apply(unpadded(), Views.reshape(parts, packing.padded())), weight);
  }

  private Slice unpadded() {
    return new Slice(Shapes.sizes(packing.shape()).stream().map(Slice.Range::all).toList());
  }
}
