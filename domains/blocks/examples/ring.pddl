; expect: unsolvable
(define (problem ring)
  (:domain blocks)
  (:objects a b c - block)
  (:init (on a b) (on b c) (on-table c) (clear a) (hand-empty))
  (:goal (and (on a b) (on b a))))
