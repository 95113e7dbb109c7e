package dev.hadron.dnnl.internal.pipeline;

import static org.bytedeco.dnnl.global.dnnl.DNNL_MAX_NDIMS;
import static org.bytedeco.dnnl.global.dnnl.dnnl_blocked;
import static org.bytedeco.dnnl.global.dnnl.dnnl_memory_desc_get_size;
import static org.bytedeco.dnnl.global.dnnl.dnnl_memory_desc_query;
import static org.bytedeco.dnnl.global.dnnl.dnnl_query_format_kind;
import static org.bytedeco.dnnl.global.dnnl.dnnl_query_inner_blks;
import static org.bytedeco.dnnl.global.dnnl.dnnl_query_inner_idxs;
import static org.bytedeco.dnnl.global.dnnl.dnnl_query_inner_nblks_s32;
import static org.bytedeco.dnnl.global.dnnl.dnnl_query_padded_dims;
import static org.bytedeco.dnnl.global.dnnl.dnnl_query_strides;

import dev.hadron.Shape;
import dev.hadron.internal.ir.Packing;
import dev.hadron.internal.ir.Shapes;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import org.bytedeco.dnnl.dnnl_memory_desc;

/** Reads oneDNN's layout for a weight, which is strided outer axes around dense inner blocks. */
public final class Packings {
  private Packings() {}

  /** Returns nothing for a layout that is opaque, or has gaps or extra data. */
  public static Optional<Packing> of(dnnl_memory_desc memory, Shape shape) {
    if (queryInt(memory, dnnl_query_format_kind) != dnnl_blocked) {
      return Optional.empty();
    }
    int blockCount = queryInt(memory, dnnl_query_inner_nblks_s32);
    long[] blockSizes = queryLongs(memory, dnnl_query_inner_blks, blockCount);
    long[] blockAxes = queryLongs(memory, dnnl_query_inner_idxs, blockCount);
    long[] outerSizes = queryLongs(memory, dnnl_query_padded_dims, shape.rank());
    long[] strides = queryLongs(memory, dnnl_query_strides, shape.rank());
    var innermostFirst = new ArrayList<Packing.Part>();
    long size = 1;
    for (int block = blockCount - 1; block >= 0; block--) {
      int axis = (int) blockAxes[block];
      innermostFirst.add(new Packing.Part(axis, blockSizes[block]));
      outerSizes[axis] /= blockSizes[block];
      size *= blockSizes[block];
    }
    for (int axis : byStride(strides)) {
      if (outerSizes[axis] > 1 && strides[axis] != size) {
        return Optional.empty();
      }
      innermostFirst.add(new Packing.Part(axis, outerSizes[axis]));
      size *= outerSizes[axis];
    }
    return size * Float.BYTES == dnnl_memory_desc_get_size(memory)
        ? Optional.of(new Packing(shape, innermostFirst.reversed()))
        : Optional.empty();
  }

  private static List<Integer> byStride(long[] strides) {
    return Shapes.range(0, strides.length).stream()
        .sorted(Comparator.comparingLong(axis -> strides[axis]))
        .toList();
  }

  private static int queryInt(dnnl_memory_desc memory, int what) {
    try (var arena = Arena.ofConfined()) {
      return query(arena, memory, what).get(ValueLayout.JAVA_INT, 0);
    }
  }

  /** The answer is a pointer into the descriptor. */
  @SuppressWarnings("restricted")
  private static long[] queryLongs(dnnl_memory_desc memory, int what, int count) {
    try (var arena = Arena.ofConfined()) {
      return query(arena, memory, what)
          .get(ValueLayout.ADDRESS, 0)
          .reinterpret((long) Math.min(count, DNNL_MAX_NDIMS) * Long.BYTES)
          .toArray(ValueLayout.JAVA_LONG);
    }
  }

  private static MemorySegment query(Arena arena, dnnl_memory_desc memory, int what) {
    MemorySegment answer = arena.allocate(ValueLayout.ADDRESS);
    Library.check("reading a layout", dnnl_memory_desc_query(memory, what, new Address(answer)));
    return answer;
  }
}
