package dev.hadron.gluon.data;

import dev.hadron.DType;
import dev.hadron.NDArray;
import dev.hadron.Shape;
import dev.hadron.gluon.data.internal.HostArrays;
import dev.hadron.gluon.internal.Require;
import java.lang.foreign.ValueLayout;
import java.util.ArrayList;
import java.util.List;

/** The arrays of one sample. The first is the data and the last is the label. */
public record Sample(List<NDArray> arrays) {
  /** Checks that there is an array. */
  public Sample {
    arrays = List.copyOf(arrays);
    Require.atLeast("Sample", "number of arrays", arrays.size(), 1);
  }

  /** Returns a sample of one or more arrays. */
  public static Sample of(NDArray... arrays) {
    return new Sample(List.of(arrays));
  }

  /** Returns a sample whose label is the number of a class, as an int32 scalar. */
  public static Sample of(NDArray data, int label) {
    return of(
        data,
        HostArrays.create(
            DType.INT32, Shape.of(), memory -> memory.set(ValueLayout.JAVA_INT, 0, label)));
  }

  /** Returns the first array. */
  public NDArray data() {
    return arrays.getFirst();
  }

  /** Returns the last of two or more arrays. */
  public NDArray label() {
    if (arrays.size() == 1) {
      throw new IllegalStateException("this sample has no label: it has only one array");
    }
    return arrays.getLast();
  }

  /** Returns one of the arrays. */
  public NDArray get(int array) {
    return arrays.get(array);
  }

  /** Returns a sample with one array replaced. It shares the others with this one. */
  public Sample with(int array, NDArray replacement) {
    var changed = new ArrayList<>(arrays);
    changed.set(array, replacement);
    return new Sample(changed);
  }
}
