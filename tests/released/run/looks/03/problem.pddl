(define (problem look-3)
  (:domain blocks)
  (:objects
    a b - block)
  (:init
    (clear b)
    (holding a)
    (on-table b))
  (:goal
    (on a b)))
