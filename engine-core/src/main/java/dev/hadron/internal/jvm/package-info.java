/** The CPU as a device: portable kernels, back ends' fast paths, and each lane's threads. */
@NullMarked
package dev.hadron.internal.jvm;

import org.jspecify.annotations.NullMarked;
