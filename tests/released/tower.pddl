(define (problem tower) (:domain blocks) (:objects a b - block)
  (:init (hand-empty) (on-table a) (on-table b) (clear a) (clear b)) (:goal (on a b)))
