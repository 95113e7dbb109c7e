/** Files of named arrays: {@code .params}, {@code .npy}, {@code .npz} and safetensors. */
@NullMarked
package dev.hadron.internal.format;

import org.jspecify.annotations.NullMarked;
