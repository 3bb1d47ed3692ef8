; Three blocks lie on the table. Build the tower a, b, c, with a on top.
(define (problem tower)
  (:domain blocks)
  (:objects a b c - block)
  (:init (on-table a) (on-table b) (on-table c) (clear a) (clear b) (clear c) (hand-empty))
  (:goal (and (on a b) (on b c))))
