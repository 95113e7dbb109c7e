package dev.hadron.gluon.nn;

import dev.hadron.NDArray;
import dev.hadron.gluon.Layer;
import java.util.ArrayList;
import java.util.List;

/** Layers that are applied one after another. They are named 0, 1 and so on. */
public final class Sequential extends Layer {
  private final List<Layer> layers = new ArrayList<>();

  private Sequential(List<? extends Layer> layers) {
    layers.forEach(layer -> this.layers.add(child(Integer.toString(this.layers.size()), layer)));
  }

  /** Returns these layers in sequence. */
  public static Sequential of(Layer... layers) {
    return new Sequential(List.of(layers));
  }

  /** Returns these layers in sequence. */
  public static Sequential of(List<? extends Layer> layers) {
    return new Sequential(layers);
  }

  /** Returns its layers, from which another network can be built. */
  public List<Layer> layers() {
    return List.copyOf(layers);
  }

  @Override
  protected NDArray forward(NDArray input) {
    NDArray x = input;
    for (Layer layer : layers) {
      x = layer.apply(x);
    }
    return x;
  }
}
