; Without a third peg there is nowhere to park the small disc.
; expect: unsolvable
(define (problem two-pegs)
  (:domain hanoi)
  (:objects small large - disc
            left right - peg)
  (:init (fits-on small large)
         (fits-on small left) (fits-on small right) (fits-on large left) (fits-on large right)
         (on small large) (on large left)
         (clear small) (clear right) (hand-empty))
  (:goal (and (on small large) (on large right))))
