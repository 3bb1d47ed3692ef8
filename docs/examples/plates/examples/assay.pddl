; Two plates go through the whole assay, and back to their slots in the hotel.
; expect: solvable
(define (problem assay)
  (:domain plates)
  (:objects plate-1 plate-2 - plate
            slot-1 slot-2 - station
            filler - dispenser  heat-sealer - sealer  oven - incubator  photometer - reader)
  (:init (at plate-1 slot-1) (at plate-2 slot-2)
         (vacant filler) (vacant heat-sealer) (vacant oven) (vacant photometer)
         (has-door oven) (shut oven)
         (= (doses filler) 3))
  (:goal (and (measured plate-1) (measured plate-2)
              (at plate-1 slot-1) (at plate-2 slot-2) (shut oven))))
