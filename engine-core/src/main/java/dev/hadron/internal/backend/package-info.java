/** The seam to back ends: devices, kernels and thread teams, and how they are found. */
@NullMarked
package dev.hadron.internal.backend;

import org.jspecify.annotations.NullMarked;
