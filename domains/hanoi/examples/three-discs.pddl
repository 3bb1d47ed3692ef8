; expect: solvable
(define (problem three-discs)
  (:domain hanoi)
  (:objects small medium large - disc
            left middle right - peg)
  (:init (fits-on small medium) (fits-on small large) (fits-on medium large)
         (fits-on small left) (fits-on small middle) (fits-on small right)
         (fits-on medium left) (fits-on medium middle) (fits-on medium right)
         (fits-on large left) (fits-on large middle) (fits-on large right)
         (on small medium) (on medium large) (on large left)
         (clear small) (clear middle) (clear right) (hand-empty))
  (:goal (and (on small medium) (on medium large) (on large right))))
