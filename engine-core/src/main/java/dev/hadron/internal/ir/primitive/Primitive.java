package dev.hadron.internal.ir.primitive;

import dev.hadron.internal.ir.Op;

/** An operator that every device must run. A switch over these is checked for completeness. */
public sealed interface Primitive extends Op
    permits View,
        Elementwise,
        Reduce,
        ArgReduce,
        CumulativeSum,
        ArgSort,
        Overlay,
        Concat,
        Gather,
        ScatterAdd,
        Matmul,
        Fold,
        Iota,
        Uniform {}
