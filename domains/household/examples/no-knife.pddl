; expect: unsolvable
(define (problem no-knife)
  (:domain household)
  (:objects counter - place
            bread - item)
  (:init (sliceable bread) (robot-at counter) (hand-empty) (at bread counter))
  (:goal (sliced bread)))
