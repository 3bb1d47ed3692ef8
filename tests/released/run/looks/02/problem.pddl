(define (problem look-2)
  (:domain blocks)
  (:objects
    a b - block)
  (:init
    (clear a)
    (clear b)
    (hand-empty)
    (on-table a)
    (on-table b))
  (:goal
    (on a b)))
