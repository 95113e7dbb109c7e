/** The seam between a key-value store and whatever joins the ranks of a job. */
@NullMarked
package dev.hadron.gluon.internal.transport;

import org.jspecify.annotations.NullMarked;
