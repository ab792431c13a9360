// Package prose helps to write for people: counts, ages, "did you mean", and outside text made safe to print.
package prose
