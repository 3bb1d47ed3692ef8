; The next line has `domain test` check that a plan exists.
; expect: solvable
(define (problem deliver)
  (:domain courier)
  (:objects store hall office - room
            letter box - parcel)
  (:init (door store hall) (door hall store) (door hall office) (door office hall)
         (robot-in store) (hands-free)
         (lies-in letter store) (lies-in box store))
  (:goal (lies-in letter office)))
